import sys

from cudafind._command import module

if __name__ == "__main__":
    sys.exit(module())
