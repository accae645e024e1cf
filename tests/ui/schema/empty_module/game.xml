<protocol name="game">
</protocol>
