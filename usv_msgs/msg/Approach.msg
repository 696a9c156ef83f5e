# A turn has come due for a decision. nav_ingest sends one a leg.

Turn turn
Situation situation
