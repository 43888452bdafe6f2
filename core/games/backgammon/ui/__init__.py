"""What a person sees and enters."""
