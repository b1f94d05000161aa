"""Level design: read a plan, make deals that meet its targets, and measure existing levels."""
