"""What a target takes: average, grade sheet, retakes and earned value."""
