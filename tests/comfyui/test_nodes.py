import json
import shutil
import time

import av
import numpy as np
import psutil
import pytest
from comfyui_server import JobError
from support import ROOT, difference, frames_of, shared

from motion_core.media.pictures import read_picture, write_picture
from motion_core.media.reading import open_clip

PHOTO, VIDEO = ("LoadImage", {"image": "sample.png"}), ("LoadVideo", {"file": "dance.mp4"})


def saved(server, outputs, node="save"):
    return server.files(outputs[node])


def test_ids_and_inputs_are_pinned_and_explained(server):
    """Saved workflows hold these names, and widget values in this order."""
    ours = {name: schema for name, schema in server.schemas.items() if name.startswith("MotionFormer")}
    found = {
        name: {
            "inputs": [key for group in schema["input_order"].values() for key in group],
            "outputs": schema["output"],
        }
        for name, schema in ours.items()
    }
    assert found == json.loads((ROOT / "tests/comfyui/nodes.json").read_text())
    for name, schema in ours.items():
        help_page = (ROOT / f"web/docs/{name}.md").read_text()
        for key, (_, options) in (schema["input"].get("required", {}) | schema["input"].get("optional", {})).items():
            assert options["tooltip"] and f"`{key}`" in help_page, (name, key)


def test_one_node_and_the_stages_agree(server):
    outputs = server.run(
        photo=PHOTO,
        video=VIDEO,
        animate=("Animate", {"image": ["photo", 0], "mask": ["photo", 1], "video": ["video", 0], "model": "small"}),
        save=("SaveVideo", {"video": ["animate", 0]}),
        rig=("RigPhoto", {"image": ["photo", 0]}),
        poses=("ExtractPoses", {"video": ["video", 0]}),
        clean=("CleanPoses", {"poses": ["poses", 0]}),
        moved=("RetargetPoses", {"poses": ["clean", 0], "source_pose": ["rig", 1]}),
        model=("LoadModel", {}),
        person=("TransferMotion", {"source": ["rig", 0], "poses": ["moved", 0], "model": ["model", 0]}),
        plate=("BackgroundPlate", {"image": ["photo", 0], "mask": ["rig", 2]}),
        scene=("Composite", {"frames": ["person", 0], "background": ["plate", 0]}),
        film=("FramesToVideo", {"frames": ["scene", 0], "sound_from": ["video", 0]}),
        staged=("SaveVideo", {"video": ["film", 0]}),
    )
    (whole,), (staged,) = saved(server, outputs), saved(server, outputs, "staged")
    for path in (whole, staged):
        assert (open_clip(path).size, open_clip(path).rate, bool(open_clip(path).audio)) == ((360, 480), 12, True)
        with av.open(str(path)) as container:
            assert "Synthetic media" in container.metadata["comment"]
    assert difference(frames_of(whole), frames_of(staged)) < 0.3
    assert difference(frames_of(whole), frames_of(server.input / "dance.mp4")) < 5


@pytest.mark.parametrize("kind", ["opaque", "rounded", "cut_out"])
def test_load_images_mask_can_always_be_wired_in(kind, server, source):
    subject = source.subject
    alpha = (255 * subject.matte).astype(np.uint8) if kind == "cut_out" else np.full(subject.matte.shape, 255, np.uint8)
    alpha[:4, :4] = alpha[:4, -4:] = 255 * (kind == "opaque")
    write_picture(np.dstack([subject.picture, alpha]), server.input / f"{kind}.png")
    outputs = server.run(
        photo=("LoadImage", {"image": f"{kind}.png"}),
        rig=("RigPhoto", {"image": ["photo", 0], "mask": ["photo", 1]}),
        shown=("MaskToImage", {"mask": ["rig", 2]}),
        save=("SaveImage", {"images": ["shown", 0]}),
    )
    assert difference(read_picture(saved(server, outputs)[0])[..., 0], 255 * subject.matte) < 1


def test_stock_types_go_in_and_out(server):
    outputs = server.run(
        video=VIDEO,
        parts=("GetVideoComponents", {"video": ["video", 0]}),
        few=("ImageFromBatch", {"image": ["parts", 0], "batch_index": 0, "length": 3}),
        rebuilt=("CreateVideo", {"images": ["few", 0], "fps": 12, "audio": ["parts", 1]}),
        parsed=("ParsePerson", {"images": ["few", 0]}),
        frames=("ImagesToFrames", {"video": ["rebuilt", 0], "masks": ["parsed", 1]}),
        save=("SaveFrames", {"frames": ["frames", 0], "format": "png"}),
        sound=("SaveFrames", {"frames": ["frames", 0], "format": "webm"}),
        images=("FramesToImages", {"frames": ["frames", 0], "start": 1}),
        back=("SaveImage", {"images": ["images", 0]}),
    )
    picture = read_picture(saved(server, outputs)[0])
    assert picture[0, 0, 3] == 0 and picture[230, 180, 3] == 255
    assert len(saved(server, outputs, "back")) == 2 and open_clip(saved(server, outputs, "sound")[0]).audio


def test_poses_are_loaded_saved_and_drawn(server):
    shutil.copy(shared("bvh/jumping_jacks.bvh"), server.input)
    outputs = server.run(
        poses=("LoadPoses", {"file": "jumping_jacks.bvh", "camera_angle": 30}),
        keep=("SavePoses", {"poses": ["poses", 0], "filename_prefix": "jacks"}),
        drawn=("DrawPoses", {"poses": ["poses", 0], "height": 64}),
        save=("SaveImage", {"images": ["drawn", 0]}),
    )
    assert len(saved(server, outputs)) == len(json.loads((server.output / "jacks_00001_.json").read_text())) == 125
    assert len(read_picture(saved(server, outputs)[0])) == 64


def test_one_actors_edited_shape_drives_a_renderer(server_with_actor):
    outputs = server_with_actor.run(
        video=VIDEO,
        actor=("LoadActor", {"actor": "actor.safetensors"}),
        poses=("ExtractPoses", {"video": ["video", 0]}),
        placed=("ActorPoses", {"actor": ["actor", 0], "poses": ["poses", 0]}),
        first=("ActorPerform", {"actor": ["actor", 0], "poses": ["placed", 0]}),
        maps=("ActorMaps", {"frames": ["first", 0]}),
        top=("SelectLabels", {"labels": ["maps", 0]}),
        edited=("PaintLabels", {"labels": ["maps", 0], "mask": ["top", 0], "label": "dress"}),
        second=(
            "ActorPerform",
            {
                "actor": ["actor", 0],
                "poses": ["placed", 0],
                "labels": ["edited", 0],
                "structure": ["maps", 1],
                "wrinkles": 2,
            },
        ),
        done=("ActorRefine", {"actor": ["actor", 0], "frames": ["second", 0]}),
        save=("SaveFrames", {"frames": ["done", 0], "format": "mp4"}),
    )
    frames = frames_of(saved(server_with_actor, outputs)[0])
    assert len(frames) == 24 and difference(frames[0], frames[12]) > 2


@pytest.mark.parametrize("name", ["../escape", "a/../../escape", "/tmp/escape", "C:\\escape", "..\\escape"])
def test_paths_out_of_comfyuis_folders_are_refused(name, server):
    (server.base / "escape").write_text("{}")
    wave = ("BuiltinMotion", {"motion": "wave"})
    with pytest.raises(JobError, match="inside ComfyUI's folders"):
        server.run(poses=wave, save=("SavePoses", {"poses": ["poses", 0], "filename_prefix": name}))
    with pytest.raises(JobError, match=r"not in list|inside ComfyUI's folders"):
        server.run(poses=("LoadPoses", {"file": name}), save=("SavePoses", {"poses": ["poses", 0]}))
    with pytest.raises(JobError, match="owner/name"):
        server.run(
            photo=PHOTO,
            parser=("LoadParser", {"repository": name}),
            parsed=("ParsePerson", {"images": ["photo", 0], "parser": ["parser", 0]}),
            save=("PreviewImage", {"images": ["parsed", 2]}),
        )


def test_images_that_would_not_fit_are_refused_before_the_work(server):
    with pytest.raises(JobError, match="use the VIDEO output"):
        server.run(
            poses=("BuiltinMotion", {"loops": 5}),
            drawn=("DrawPoses", {"poses": ["poses", 0], "height": 8192}),
            save=("PreviewImage", {"images": ["drawn", 0]}),
        )


def test_fifty_jobs_with_cancels_leave_the_server_level(server):
    process, readings, cancelled = psutil.Process(server.process.pid), [], 0
    for index in range(50):
        long = index % 10 == 3
        motion = (
            ("BuiltinMotion", {"loops": 8}) if long else ("ExtractPoses", {"images": ["photo", 0], "fps": 10 + index})
        )
        animate = ("Animate", {"image": ["photo", 0], "poses": ["poses", 0], "shadow": index / 100})
        job = server.queue(photo=PHOTO, poses=motion, animate=animate, save=("SaveVideo", {"video": ["animate", 0]}))
        if long:
            while not list((server.base / "temp").glob(".partial*/*")):
                assert not server.call(f"/history/{job}")
                time.sleep(0.02)
            server.call("/interrupt", {})
            with pytest.raises(JobError, match="execution_interrupted"):
                server.wait(job)
            cancelled += 1
        else:
            server.wait(job)
        readings.append(
            (
                process.memory_info().rss / 1e6,
                process.num_fds(),
                process.num_threads(),
                len(list((server.base / "temp").iterdir())),
            )
        )
    growth = np.subtract(readings[-1], readings[29])
    assert cancelled == 5 and (growth <= [100, 2, 2, 2]).all(), readings
