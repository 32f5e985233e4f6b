# Tests of the public interface that the command stands on.
