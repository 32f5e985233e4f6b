# Tests of terms and corpora.
