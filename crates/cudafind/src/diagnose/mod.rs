//! What is wrong with a machine, a binary or a log.
