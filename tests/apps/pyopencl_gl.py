"""PyOpenCL writes a vertex buffer and a texture of a GLUT window, and OpenGL reads them back."""
import numpy as np
import pyopencl as cl
from OpenGL import GL, GLUT
from pyopencl.tools import get_gl_sharing_context_properties

SIDE = 64
SOURCE = """kernel void draw(global int *vertices, write_only image2d_t picture) {
    int x = get_global_id(0), y = get_global_id(1);
    vertices[y * get_global_size(0) + x] *= 3;
    write_imagef(picture, (int2)(x, y), (float4)(x, y, 0, 255) / 255);
}"""

GLUT.glutInit()
GLUT.glutCreateWindow("test")
platform = cl.get_platforms()[0]
context = cl.Context(properties=[(cl.context_properties.PLATFORM, platform), *get_gl_sharing_context_properties()])
queue = cl.CommandQueue(context)

values = np.arange(SIDE * SIDE, dtype=np.int32)
buffer, texture = int(GL.glGenBuffers(1)), int(GL.glGenTextures(1))
GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer)
GL.glBufferData(GL.GL_ARRAY_BUFFER, values, GL.GL_DYNAMIC_DRAW)
GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
GL.glTexStorage2D(GL.GL_TEXTURE_2D, 1, GL.GL_RGBA8, SIDE, SIDE)
shared = [
    cl.GLBuffer(context, cl.mem_flags.READ_WRITE, buffer),
    cl.GLTexture(context, cl.mem_flags.WRITE_ONLY, GL.GL_TEXTURE_2D, 0, texture, 2),
]
cl.enqueue_acquire_gl_objects(queue, shared)
cl.Program(context, SOURCE).build().draw(queue, (SIDE, SIDE), None, *shared)
cl.enqueue_release_gl_objects(queue, shared)

assert (GL.glGetBufferSubData(GL.GL_ARRAY_BUFFER, 0, values.nbytes).view(np.int32) == 3 * values).all()
pixels = np.frombuffer(GL.glGetTexImage(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE), np.uint8)
y, x = np.mgrid[:SIDE, :SIDE]
assert (pixels == np.dstack([x, y, 0 * x, 0 * x + 255]).ravel()).all()
