"""What a person sees, reads, picks and types."""
