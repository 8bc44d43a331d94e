import os
import subprocess

import cudafind
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildWithCuda(build_ext):
    # The toolkit is selected here, so that making an sdist needs no CUDA.
    def build_extension(self, extension: Extension) -> None:
        toolkit = cudafind.toolkit(require="nvcc")
        os.makedirs(self.build_temp, exist_ok=True)
        kernel = os.path.join(self.build_temp, "kernel.o")
        nvcc = [toolkit.nvcc, "-Xcompiler", "-fPIC", "-c", "kernel.cu", "-o", kernel]
        subprocess.run(nvcc, env=toolkit.environment(), check=True)

        extension.extra_objects += [kernel]
        extension.include_dirs += toolkit.include_dirs
        # With the static runtime, the extension needs only the driver where it runs.
        extension.extra_link_args += toolkit.link_arguments("cudart", static=True)
        super().build_extension(extension)


setup(
    ext_modules=[Extension("squares", ["module.cpp"], depends=["kernel.cu"])],
    cmdclass={"build_ext": BuildWithCuda},
)
