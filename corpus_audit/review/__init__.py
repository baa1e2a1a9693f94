"""The judgement of people: waivers for known findings, and samples for a native speaker."""
