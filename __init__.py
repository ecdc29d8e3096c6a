"""The ComfyUI entry point."""


async def comfy_entrypoint() -> object:
    import logging

    try:
        from .nodes import MotionFormerExtension
    except Exception:
        logging.exception("MotionFormer could not be loaded")  # ComfyUI would omit the traceback
        raise
    return MotionFormerExtension()


WEB_DIRECTORY = "web"
