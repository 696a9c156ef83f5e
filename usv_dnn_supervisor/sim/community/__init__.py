"""The live vessel: a simulated MOOS community around its own MOOSDB."""
