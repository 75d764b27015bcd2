"""The C front end, the runtime, and the steps from source files to a program."""
