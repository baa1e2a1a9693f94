"""What an audit says, in each form that people read."""
