"""The contract: what a data set is made of and what it must satisfy."""
