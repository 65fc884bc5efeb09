// Reads a BVH file with three.js, and prints where each bone is on each frame.
//   node bvh.js FILE
import { readFileSync } from "node:fs";
import * as THREE from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";

const { skeleton, clip } = new BVHLoader().parse(readFileSync(process.argv[2], "utf8"));
const found = {};
for (let frame = 0; frame < clip.tracks[0].times.length; frame++) {
  for (const track of clip.tracks) {
    const [, name, property] = track.name.match(/(.*)\.(\w+)/);
    skeleton.getBoneByName(name)[property].fromArray(track.values, frame * track.getValueSize());
  }
  for (const bone of skeleton.bones.filter(({ name }) => name !== "ENDSITE")) {
    (found[bone.name] ??= []).push(bone.getWorldPosition(new THREE.Vector3()).toArray());
  }
}
console.log(JSON.stringify(found));
