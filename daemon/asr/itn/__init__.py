"""Inverse text normalisation and punctuation: "twenty five milligrams" becomes "25 mg"."""
