"""Each kind of answer that a data set may have: its gold rows, its floors and its scores."""
