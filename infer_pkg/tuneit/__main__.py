from tuneit.cli import script

if __name__ == "__main__":
    script()
