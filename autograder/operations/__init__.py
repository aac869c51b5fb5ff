"""What a user can ask for, whichever front end they use."""
