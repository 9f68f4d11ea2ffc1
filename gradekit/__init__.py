"""Personal least-squares homework, marked as a good teacher would."""
