"""The trainers of the house bots' nets and strategies."""
