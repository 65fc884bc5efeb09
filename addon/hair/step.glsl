/* One substep of one strand: the same arithmetic as core/hair/solver.py, articulation.py and
 * contact.py, which explain it. shader.py declares the images and constants.
 * Quaternions are (x, y, z, w) here. Points are measured from their own root. */

struct Shape {
  vec3 centre;
  vec3 axis;
  vec3 velocity;
  vec3 spin;
  float extent;
  float radius;
  bool plane;
};

ivec2 texel(int index) { return ivec2(index % ROW, index / ROW); }
ivec2 of_segment(int slot, int i, int s) { return texel((slot * SEGMENTS + i) * strands + s); }
ivec2 of_root(int slot, int s) { return texel(slot * strands + s); }
ivec2 of_shape(int slot, int k) { return texel(4 * strands + slot * colliders + k); }

Shape make_shape(vec4 a, vec4 b, vec4 c, vec4 d)
{
  Shape shape;
  shape.centre = a.xyz;
  shape.extent = a.w;
  shape.axis = b.xyz;
  shape.radius = b.w;
  shape.velocity = c.xyz;
  shape.plane = c.w > 0.5;
  shape.spin = d.xyz;
  return shape;
}

Shape shape_now(int k)
{
  return make_shape(imageLoad(now, of_shape(0, k)), imageLoad(now, of_shape(1, k)),
                    imageLoad(now, of_shape(2, k)), imageLoad(now, of_shape(3, k)));
}

Shape shape_before(int k)
{
  return make_shape(imageLoad(last, of_shape(0, k)), imageLoad(last, of_shape(1, k)),
                    imageLoad(last, of_shape(2, k)), vec4(0.0));
}

float gap_of(int k, int i, int s) { return imageLoad(rods, of_segment(3 + k / 4, i, s))[k % 4]; }
float floor_of(float gap) { return gap < 0.0 ? gap - SLACK : 0.0; }

vec3 unit3(vec3 a) { return a / (length(a) + TINY); }
vec4 opposite(vec4 q) { return vec4(-q.xyz, q.w); }

vec4 product(vec4 a, vec4 b)
{
  return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

vec3 rotated(vec4 q, vec3 v)
{
  vec3 twice = 2.0 * cross(q.xyz, v);
  return v + q.w * twice + cross(q.xyz, twice);
}

vec3 between(vec4 a, vec4 b)
{
  vec4 change = product(b, opposite(a));
  return change.xyz * (change.w < 0.0 ? -2.0 : 2.0);
}

mat3 inverted(mat3 m)
{
  vec3 first = cross(m[1], m[2]);
  return transpose(mat3(first, cross(m[2], m[0]), cross(m[0], m[1]))) * (1.0 / dot(m[0], first));
}

vec3 core_offset(Shape shape, vec3 point)
{
  vec3 offset = point - shape.centre;
  return offset - shape.axis * clamp(dot(offset, shape.axis), -shape.extent, shape.extent);
}

vec3 way_out(Shape shape, vec3 offset) { return shape.plane ? shape.axis : unit3(offset); }

float distance_to(Shape shape, vec3 point)
{
  vec3 offset = core_offset(shape, point);
  return shape.plane ? dot(offset, shape.axis) : length(offset) - shape.radius;
}

/* What the colliders add to one point's cost: three columns of weight, then the force. */
mat4 contact_terms(int i, int s, vec3 guess, vec3 point, vec3 before, float mass)
{
  vec3 root = imageLoad(now, of_root(0, s)).xyz;
  vec3 start = before + root - imageLoad(now, of_root(2, s)).xyz * seconds;
  mat3 weight = mat3(0.0);
  vec3 force = vec3(0.0);
  for (int k = 0; k < colliders; k++) {
    Shape shape = shape_now(k);
    float gap = gap_of(k, i, s);
    float reach = shape.radius + gap;
    vec3 moved = start + shape.velocity * seconds;
    vec3 slip = guess + root - moved - cross(shape.spin, moved - shape.centre) * seconds;
    vec3 offset = core_offset(shape, guess + root);
    vec3 outward = way_out(shape, offset);
    vec3 entry = offset - slip;
    float miss = length(cross(entry, offset)) / (length(slip) + TINY);
    if (!shape.plane && dot(entry, offset) < 0.0 && miss < reach) {
      outward = unit3(entry);
    }
    float depth = reach - dot(offset, outward);
    if (depth > 0.0) {
      float sunk = gap - distance_to(shape_before(k), before + imageLoad(last, of_root(0, s)).xyz);
      float firm = FIRMNESS * mass;
      slip -= outward * dot(slip, outward);
      float drag = firm * min(friction * clamp(sunk, 0.0, depth) / (length(slip) + 1e-7), 1.0);
      vec3 ahead = guess - point;
      vec3 scaled = (firm - drag) * outward;
      weight += mat3(scaled * outward.x, scaled * outward.y, scaled * outward.z) + mat3(drag);
      force += firm * depth * outward + dot(ahead, outward) * scaled + drag * (ahead - slip);
    }
  }
  return mat4(vec4(weight[0], 0.0), vec4(weight[1], 0.0), vec4(weight[2], 0.0), vec4(force, 0.0));
}

bool is_free(int i, int s, vec3 point)
{
  for (int k = 0; k < colliders; k++) {
    if (distance_to(shape_now(k), point) < floor_of(gap_of(k, i, s))) {
      return false;
    }
  }
  return true;
}

vec3 nearest_free_way(int i, int s, vec3 parent, vec3 direction, float size)
{
  vec3 best = direction;
  float score = -2.0;
  int ways = is_free(i, s, parent + direction * size) ? 0 : WAYS;
  for (int index = 0; index < ways; index++) {
    float rise = 1.0 - float(2 * index + 1) / float(WAYS);
    float around = 2.399963 * float(index);
    vec3 way = vec3(vec2(cos(around), sin(around)) * sqrt(1.0 - rise * rise), rise);
    if (dot(way, direction) > score && is_free(i, s, parent + way * size)) {
      best = way;
      score = dot(way, direction);
    }
  }
  return best;
}

/* The direction nearest to `direction` in which a segment ends outside every collider. */
vec3 freed(int i, int s, vec3 parent, vec3 direction, float size)
{
  for (int attempt = 0; attempt < SWEEP_PASSES; attempt++) {
    vec3 point = parent + direction * size;
    float least = 0.0;
    float lift = 0.0;
    vec3 outward = vec3(0.0);
    for (int k = 0; k < colliders; k++) {
      Shape shape = shape_now(k);
      float gap = gap_of(k, i, s);
      float apart = distance_to(shape, point);
      if (apart - floor_of(gap) < least) {
        least = apart - floor_of(gap);
        lift = (floor_of(gap) + gap) / 2.0 + 2e-5 - apart;
        outward = way_out(shape, core_offset(shape, point));
      }
    }
    if (least >= 0.0) {
      break;
    }
    vec3 aside = direction + 1e-4 * outward.yzx * vec3(1.0, -1.0, 1.0);
    aside = unit3(aside - outward * dot(aside, outward));
    float rise = min(dot(direction, outward) + lift / (size + 1e-9), 1.0);
    direction = unit3(outward * rise + aside * sqrt(max(1.0 - rise * rise, 0.0)));
  }
  return nearest_free_way(i, s, parent, direction, size);
}

void main()
{
  int s = int(gl_GlobalInvocationID.x);
  if (s >= strands) {
    return;
  }
  vec3 root = imageLoad(now, of_root(0, s)).xyz;
  vec4 root_turn = imageLoad(now, of_root(1, s));
  vec4 last_turn = imageLoad(last, of_root(1, s));
  vec3 root_velocity = imageLoad(now, of_root(2, s)).xyz;
  vec3 shove = root_velocity - imageLoad(last, of_root(2, s)).xyz;
  vec3 wind = imageLoad(now, of_root(3, s)).xyz;
  vec3 drift = root_velocity * seconds;
  float square = seconds * seconds;
  bool starting = iterations == 0;

  vec4 turn[SEGMENTS];
  vec3 before[SEGMENTS];
  vec3 point[SEGMENTS];
  vec3 target[SEGMENTS];
  vec3 goal[SEGMENTS];
  vec3 old_bend[SEGMENTS];
  vec3 shortfall[SEGMENTS];
  mat3 move_gain[SEGMENTS];
  mat3 turn_gain[SEGMENTS];
  vec3 free_turn[SEGMENTS];

  /* Coast. */
  vec4 spin = product(root_turn, opposite(last_turn));
  float past = clamp(4.0 * length(shove) / seconds / max(shock_limit, 1e-6) - 4.0, 0.0, 1.0);
  float share = carry + (1.0 - carry) * past;
  vec3 at = vec3(0.0);
  vec3 groomed = vec3(0.0);
  vec4 parent_turn = last_turn;
  for (int i = 0; i < SEGMENTS; i++) {
    vec3 rest = imageLoad(rods, of_segment(0, i, s)).xyz;
    turn[i] = starting ? root_turn : imageLoad(turns, of_segment(0, i, s));
    at += rotated(turn[i], rest);
    groomed += rest;
    before[i] = at;
    point[i] = at;
    goal[i] = rotated(root_turn, groomed);
    old_bend[i] = between(parent_turn, turn[i]);
    parent_turn = turn[i];

    vec3 carried = root_velocity + (rotated(spin, at) - at) / seconds;
    vec3 velocity = imageLoad(state, of_segment(0, i, s)).xyz;
    velocity += share * (carried - imageLoad(state, of_segment(1, i, s)).xyz);
    vec3 air = wind + carry * carried;
    vec3 own = ((velocity - carried) * calm + carried - air) * retention + air - carried;
    float travel = imageLoad(rods, of_segment(1, i, s)).w;
    own *= min(travel / (length(own) * seconds + TINY), 1.0);
    imageStore(state, of_segment(1, i, s), vec4(carried, 0.0));
    target[i] = at + (carried + own) * seconds - drift + gravity * square;
    vec3 acceleration = imageLoad(state, of_segment(2, i, s)).xyz;
    shortfall[i] = starting ? gravity * square : (gravity - acceleration) * square - shove * seconds;
  }

  for (int pass = 0; pass < iterations; pass++) {
    /* Reduce from tip to root. */
    mat3 moving = mat3(0.0);
    mat3 coupled = mat3(0.0);
    mat3 turning = mat3(0.0);
    vec3 force = vec3(0.0);
    vec3 torque = vec3(0.0);
    vec3 load = vec3(0.0);
    vec3 next_moment = vec3(0.0);
    for (int i = SEGMENTS - 1; i >= 0; i--) {
      vec4 rest = imageLoad(rods, of_segment(0, i, s));
      vec4 rod = imageLoad(rods, of_segment(1, i, s)); /* mass, spring, pull, travel */
      vec4 held = imageLoad(rods, of_segment(2, i, s)); /* support, least inertia */
      vec3 d = rotated(turn[i], rest.xyz);
      vec3 support = rotated(root_turn, held.xyz) * square;
      vec3 guess = pass == 0 ? target[i] - gravity * square : point[i];
      mat4 touch = contact_terms(i, s, guess, point[i], before[i], rod.x);
      moving += mat3(rod.x + rod.z * square) + mat3(touch[0].xyz, touch[1].xyz, touch[2].xyz);
      force += rod.x * (target[i] - point[i]) + rod.z * square * (goal[i] - point[i]) + touch[3].xyz;

      vec3 bend = between(i > 0 ? turn[max(i - 1, 0)] : root_turn, turn[i]);
      vec3 moment = rod.y * square * ((1.0 + viscous) * bend - viscous * old_bend[i]);
      load += rod.x * shortfall[i];
      float inertia = length(load + support) * rest.w + held.w;
      turning += mat3(inertia);
      torque += cross(d, support) - moment + next_moment;
      next_moment = moment;
      if (pass == 0) {
        torque += inertia * unit3(d) * dot(unit3(d), between(last_turn, root_turn));
      }

      mat3 lever = mat3(vec3(0.0, -d.z, d.y), vec3(d.z, 0.0, -d.x), vec3(-d.y, d.x, 0.0));
      turning += transpose(coupled) * lever;
      coupled += moving * lever;
      turning += transpose(lever) * coupled;
      torque += transpose(lever) * force;
      float spring = rod.y * square * (1.0 + viscous);
      mat3 pivot = inverted(turning + mat3(spring));
      move_gain[i] = pivot * transpose(coupled);
      turn_gain[i] = pivot * turning;
      free_turn[i] = pivot * torque;
      moving -= coupled * move_gain[i];
      force -= coupled * free_turn[i];
      torque = spring * free_turn[i];
      coupled = spring * transpose(move_gain[i]);
      turning = spring * turn_gain[i];
    }
    /* Read the turns off from root to tip. */
    vec3 move = vec3(0.0);
    vec3 w = vec3(0.0);
    at = vec3(0.0);
    for (int i = 0; i < SEGMENTS; i++) {
      vec3 rest = imageLoad(rods, of_segment(0, i, s)).xyz;
      w += free_turn[i] - move_gain[i] * move - turn_gain[i] * w;
      move += cross(w, rotated(turn[i], rest));
      turn[i] = normalize(product(vec4(w, 1.0 + sqrt(1.0 + dot(w, w))), turn[i]));
      at += rotated(turn[i], rest);
      point[i] = at;
      shortfall[i] = target[i] - at;
    }
  }

  /* Leave the colliders, and keep the state. */
  at = vec3(0.0);
  bool swept = false;
  for (int i = 0; i < SEGMENTS; i++) {
    vec4 rest = imageLoad(rods, of_segment(0, i, s));
    vec3 was = unit3(rotated(turn[i], rest.xyz));
    vec3 aim = swept ? unit3(point[i] - at) : was;
    vec3 direction = freed(i, s, root + at, aim, rest.w);
    swept = swept || length(direction - aim) > 0.0;
    turn[i] = normalize(
        product(vec4(cross(was, direction), max(1.0 + dot(was, direction), 1e-6)), turn[i]));
    at += rotated(turn[i], rest.xyz);
    vec3 velocity = starting ? root_velocity : (at - before[i] + drift) / seconds;
    imageStore(turns, of_segment(0, i, s), turn[i]);
    imageStore(state, of_segment(0, i, s), vec4(velocity, 0.0));
    imageStore(state, of_segment(2, i, s), vec4(gravity - shortfall[i] / square, 0.0));
  }
}
