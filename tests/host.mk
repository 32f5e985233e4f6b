# Tests of the library as a guest of a program and a machine.
