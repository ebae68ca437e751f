"""One case in, one measurement out: in a child process or on Spark."""
