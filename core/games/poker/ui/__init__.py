"""What a person sees of hold'em, and how they enter a move."""
