include(Install)
include(DebianPackages)
include(PortableArchives)
