"""The track record: the advice that an earlier term would have had, against what followed."""
