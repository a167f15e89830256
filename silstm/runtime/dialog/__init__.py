"""What spans turns: sessions, their state, and answers to the application's questions."""
