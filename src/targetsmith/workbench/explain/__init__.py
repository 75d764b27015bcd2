"""`targetsmith explain`: a part of a description, or the code for a function, in words."""
