"""The forecast on a student's page, and the sections of the model card."""

from app.components.forecast.summary import forecast_summary

__all__ = ["forecast_summary"]
