"""Finding identifiers, hiding them, and the second guard on all that is made for sharing."""
