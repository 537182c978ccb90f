"""Programs written after the rules were fixed. Once one of them guides a change, it belongs to the tuning set."""
