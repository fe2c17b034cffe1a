"""Make new training rows by editing existing ones."""
