; RUN: gfx1100 find-group-use

; AMD's intrinsic for a local id tells the groups apart.
; CHECK: name: "local_id", {{.+}} ignores_groups: false
define amdgpu_kernel void @local_id() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  ret void
}

; So does one that reads another lane.
; CHECK: name: "other_lane", {{.+}} ignores_groups: false
define amdgpu_kernel void @other_lane(i32 %x) {
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  ret void
}

; One that only computes does not.
; CHECK: name: "arithmetic", {{.+}} ignores_groups: true
define amdgpu_kernel void @arithmetic(float %x) {
  %inverse = call float @llvm.amdgcn.rcp.f32(float %x)
  ret void
}
