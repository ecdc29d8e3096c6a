"""The ComfyUI entry point."""


async def comfy_entrypoint() -> object:
    import logging
    import sys

    if sys.version_info < (3, 14):  # noqa: UP036 (ComfyUI does not read requires-python)
        raise RuntimeError(f"MotionFormer needs Python 3.14, and this ComfyUI runs on {sys.version.split()[0]}")
    try:
        from .nodes import MotionFormerExtension
    except Exception:
        logging.exception("MotionFormer could not be loaded")  # ComfyUI would omit the traceback
        raise
    return MotionFormerExtension()


WEB_DIRECTORY = "web"
