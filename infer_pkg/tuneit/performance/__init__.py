"""How the parts are played: timing, dynamics, expression and tracks."""
