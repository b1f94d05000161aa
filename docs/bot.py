"""A bot that takes the first card it can, and otherwise draws: python bot.py 1-20"""

import json
import subprocess
import sys

command = ["tripeaks", "play", *sys.argv[1:], "--json"]
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as game:
    for reply in game.stdout:
        state = json.loads(reply)
        if "error" in state:  # there is no next board
            break
        if state["status"] == "playing":
            word = state["playable"][0] if state["playable"] else "d"
        else:
            print(f"board {state['number']}: {state['status']}, score {state['score']}")
            word = "next"
        print(word, file=game.stdin, flush=True)
