"""Whether Arabic texts are in the dialects that their tags name. These modules load compiled kernels."""
