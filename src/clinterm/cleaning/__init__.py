"""Text as record systems export it, made into what its author saw, with a map back."""
