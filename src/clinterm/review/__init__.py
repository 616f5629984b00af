"""The page on which clinicians vote on terms and correct letters, and its server."""
