"""Recipes that rebuild what ships in clinterm/data: python -m training.NAME DATA"""
