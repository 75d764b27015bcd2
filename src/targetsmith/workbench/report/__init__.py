"""`targetsmith report`: a description, and programs on it, as one page of HTML."""
