"""Process 2, `telecaption room`: what the patient and the doctor see. It outlives the recogniser."""
