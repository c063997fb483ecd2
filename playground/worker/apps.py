from playground.engine.mcp import pool


async def shutdown() -> None:
    await pool.close_all()
