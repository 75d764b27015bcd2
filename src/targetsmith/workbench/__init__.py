"""Tools that help to understand a description, or the tables of another compiler."""
