"""What a person sees: each page draws a scene and answers picks on it."""
