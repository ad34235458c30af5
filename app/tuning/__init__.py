"""Fine-tuning: collect trajectories, train an adapter on them, export the model and compare it."""
