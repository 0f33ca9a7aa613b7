"""The rules that find what a format leaves open. Each uses evidence, or asks for an option."""
