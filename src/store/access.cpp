#include "store/access.hpp"

#include <sys/xattr.h>
#include <unistd.h>

#include <string>

#include "core/file.hpp"
#include "faro/core/error.hpp"

namespace faro::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPosixAcl = "system.posix_acl_access";

/// Empty if the file has no such list.
std::string aclOf(const fs::path& path, const char* name) {
  std::string acl(std::max<ssize_t>(0, getxattr(path.c_str(), name, nullptr, 0)), '\0');
  if (!acl.empty()) acl.resize(std::max<ssize_t>(0, getxattr(path.c_str(), name, acl.data(), acl.size())));
  return acl;
}

}  // namespace

void copyAccess(const fs::path& model, const fs::path& path) {
  struct stat wanted{};
  struct stat own{};
  if (stat(model.c_str(), &wanted) != 0 || stat(path.c_str(), &own) != 0) failWithErrno("inspect", model.string());
  const bool changesOwner = own.st_uid != wanted.st_uid && chown(path.c_str(), wanted.st_uid, wanted.st_gid) == 0;
  const bool groupMatters =
      (wanted.st_mode >> 3 & S_IRWXO) != (wanted.st_mode & S_IRWXO) || !aclOf(model, kPosixAcl).empty();
  if (!changesOwner && own.st_gid != wanted.st_gid && chown(path.c_str(), -1, wanted.st_gid) != 0 && groupMatters) {
    fail(
        "replacing {} would change who can read it, since you are not in its group, {}: remove it first, or write to "
        "another name",
        model.string(), wanted.st_gid);
  }
  if (own.st_mode != wanted.st_mode && chmod(path.c_str(), wanted.st_mode & ALLPERMS) != 0)
    failWithErrno("keep the mode of", model.string());
  for (const char* name : {kPosixAcl, "system.posix_acl_default", "system.nfs4_acl"}) {
    const std::string acl = aclOf(model, name);
    if (acl == aclOf(path, name)) continue;
    if ((acl.empty() ? removexattr(path.c_str(), name) : setxattr(path.c_str(), name, acl.data(), acl.size(), 0)) != 0)
      failWithErrno("keep the access control list of", model.string());
  }
}

}  // namespace faro::detail
