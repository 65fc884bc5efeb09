// Blends pairs of loops half and half, in step, and prints for each how far a sole slides while
// both clips have it down, and how far the skin of the feet sinks, in metres.
//   node blend.js FILE ONE+OTHER...
import { readFileSync } from "node:fs";
import * as THREE from "three";
import { load } from "./load.js";

const [path, ...pairs] = process.argv.slice(2), SAMPLES = 60;
const { scene, animations } = await load(path);
const described = JSON.parse(readFileSync(`${path}.json`)).clips;
const place = ([mesh, index]) =>
  mesh.localToWorld(mesh.getVertexPosition(index, new THREE.Vector3()));

scene.updateMatrixWorld(true);
const soles = { l: [], r: [] };
scene.traverse((mesh) => {
  for (let index = 0; mesh.isSkinnedMesh && index < mesh.geometry.attributes.position.count; index++) {
    const at = place([mesh, index]);
    if (at.y < 0.012) soles[at.x > 0 ? "l" : "r"].push([mesh, index]);
  }
});
const floor = Math.min(...soles.l.map((point) => place(point).y));

function measure(names) {
  const mixer = new THREE.AnimationMixer(scene), clips = names.map((name) => described[name]);
  const actions = clips.map(({ name_in_file }) =>
    mixer.clipAction(THREE.AnimationClip.findByName(animations, name_in_file)).play());
  const found = { slide: 0, sink: 0 }, last = {}, slid = {};
  for (let sample = 0; sample < SAMPLES; sample++) {
    const phase = sample / SAMPLES;
    actions.forEach((action, n) => Object.assign(action, { weight: 0.5, time: phase * clips[n].duration }));
    mixer.update(0);
    scene.updateMatrixWorld(true);
    for (const [side, sole] of Object.entries(soles)) {
      const points = sole.map(place), frames = (clip) => phase * clip.frames;
      const down = clips.every((clip) => [Math.floor, Math.ceil].every((round) =>
        clip.curves[`contact_${side}`][round(frames(clip))]));
      // A foot rolls, so what counts is the point of its sole that moves least.
      if (down && last[side]) {
        const moves = points.map((at, n) => at.clone().sub(last[side][n]).setY(0));
        slid[side].add(moves.reduce((a, b) => (a.length() < b.length() ? a : b)));
      } else slid[side] = new THREE.Vector3();
      last[side] = down && points;
      found.slide = Math.max(found.slide, slid[side].length());
      found.sink = Math.max(found.sink, floor - Math.min(...points.map((at) => at.y)));
    }
  }
  mixer.stopAllAction();
  return found;
}

console.log(JSON.stringify(Object.fromEntries(pairs.map((it) => [it, measure(it.split("+"))]))));
