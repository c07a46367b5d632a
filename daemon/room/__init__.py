"""What the patient and the doctor see. It follows recognition's events, and outlives recognition."""
