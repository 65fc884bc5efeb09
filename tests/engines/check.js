// Validates and plays exported files, and prints what it found as JSON.
//   node check.js BONE FILE...
import { readFileSync } from "node:fs";
import validator from "gltf-validator";
import * as THREE from "three";
import { load } from "./load.js";

// Where a bone is, and the box round the skin, at the start, the middle and the end.
function play(scene, clip, name) {
  const mixer = new THREE.AnimationMixer(scene);
  const action = mixer.clipAction(clip).setLoop(THREE.LoopOnce);
  action.clampWhenFinished = true;
  action.play();
  const bone = scene.getObjectByName(THREE.PropertyBinding.sanitizeNodeName(name));
  const moments = [0, 0.5, 0.5].map((share) => {
    mixer.update(share * clip.duration);
    scene.updateMatrixWorld(true);
    const box = new THREE.Box3().setFromObject(scene, true);
    const at = bone.getWorldPosition(new THREE.Vector3());
    return { at: at.toArray(), low: box.min.toArray(), high: box.max.toArray() };
  });
  mixer.stopAllAction();
  return { duration: clip.duration, moments };
}

const [bone, ...paths] = process.argv.slice(2);
const found = {};
for (const path of paths) {
  const bytes = new Uint8Array(readFileSync(path));
  found[path] = {};
  if (path.endsWith(".glb")) {
    const { messages } = (await validator.validateBytes(bytes)).issues;
    const codes = (severity) => messages.filter((m) => m.severity === severity).map((m) => m.code);
    found[path] = { errors: codes(0), warnings: codes(1) };
  }
  if (bone !== "-") {
    const { scene, animations } = await load(path);
    found[path].clips = Object.fromEntries(animations.map((c) => [c.name, play(scene, c, bone)]));
  }
}
console.log(JSON.stringify(found));
