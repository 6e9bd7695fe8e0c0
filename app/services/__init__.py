"""The use cases. Each checks who asks; pages, commands and routes all call these."""
